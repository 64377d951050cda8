"""The door to R. Importing it needs no R, so that recorded answers can be compared anywhere."""

from typing import Any

_VERSIONS = """function() c(
    as.character(getRversion()), packageDescription("kernlab")$Version,
    packageDescription("Rtsne")$Version, basename(extSoftVersion()[["BLAS"]])
)"""


def call_r(function: str, *arguments: Any) -> Any:
    """Call the R function whose source is `function`."""
    from peermap_r.session import call

    return call(function, *arguments)


def r_versions() -> dict[str, str]:
    """The versions of R and of what it computes with. Raises `PluginError` if any is missing."""
    from peermap_r.session import require

    require("kernlab")
    require("Rtsne")
    return dict(zip(["R", "kernlab", "Rtsne", "BLAS"], call_r(_VERSIONS).tolist(), strict=True))
