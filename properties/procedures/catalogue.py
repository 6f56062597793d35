"""Every procedure, and the sentences that its laws and families declare."""

from enew.properties.procedures import pipelines
from enew.properties.procedures.decomposition import DECOMPOSITION
from enew.properties.procedures.pipelines.scenarios import PIPELINES
from enew.properties.procedures.resamplers.intervals import BOOTSTRAP_INTERVAL
from enew.properties.procedures.resamplers.jackknife import JACKKNIFE_VARIANCE
from enew.properties.procedures.resamplers.samples import BOOTSTRAP_SAMPLE
from enew.properties.procedures.resamplers.streaming import STREAMING_BOOTSTRAP
from enew.properties.procedures.resamplers.variances import BOOTSTRAP_VARIANCE
from enew.properties.procedures.splitters.families import HOLDOUT, KFOLD, STRATIFIED_KFOLD

SECTIONS = {
    "Splitters": (KFOLD, STRATIFIED_KFOLD, HOLDOUT),
    "Resamplers": (
        BOOTSTRAP_SAMPLE,
        BOOTSTRAP_VARIANCE,
        BOOTSTRAP_INTERVAL,
        JACKKNIFE_VARIANCE,
        STREAMING_BOOTSTRAP,
    ),
    "Decomposition tools": (DECOMPOSITION,),
    "Pipelines": PIPELINES,
}
PROCEDURES = {procedure.id: procedure for section in SECTIONS.values() for procedure in section}

_FAMILIES = [family for procedure in PROCEDURES.values() for family in procedure.families]

# Where laws share a name, the first of them states the claim for all.
LAWS = {
    "convention": "It follows an accepted definition, and the one that it declares.",
    **{law.name: law.claim for family in reversed(_FAMILIES) for law in family.laws},
    **pipelines.LAWS,
}
FAMILIES = {
    "probes": "Fixed inputs that tell the accepted definitions apart.",
    **{family.name: family.about for family in _FAMILIES if family.about},
    **pipelines.FAMILIES,
}
