"""What must be true of a metric. A law that is declared in one of these modules is checked."""

from enew.properties.engine.law import laws_in
from enew.properties.metrics.laws import invariances, streams, values

LAWS = laws_in([invariances, streams, values])
