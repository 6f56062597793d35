"""enew's own estimators, as subjects."""

from enew.properties.procedures.catalogue import PROCEDURES

ESTIMATORS = {id: each.reference for id, each in PROCEDURES.items() if each.reference}
