"""What was run, in words, from a manifest."""

from collections.abc import Collection, Mapping
from pathlib import PurePath

from peermap.core.frequency import FREQUENCY_NAMES
from peermap.runs.folder import Manifest

METHOD_SETTINGS = (
    "method", "features", "feature_weight", "remove_factors", "groups", "perplexities", "restarts",
    "embedder", "clusterer",
)  # fmt: skip
MOST_PLUGINS_NAMED = 4


def data_facts(manifest: Manifest) -> dict[str, str]:
    """The companies, their source and the frequency."""
    data = manifest["data"]
    companies = f"{data['companies']:,} companies"
    if not data["dates"]:
        return {"Data": f"{companies}, without prices"}
    # The manifest has the whole path. A page is passed on, and needs no one's home folder.
    source = PurePath(data["source"]).name
    return {
        "Data": f"{companies} from {source}, {' to '.join(data['dates'])}",
        "Frequency": FREQUENCY_NAMES[data["periods_per_year"]],
    }


def method_facts(manifest: Manifest) -> dict[str, str]:
    """The method and, if its name does not say them, its steps."""
    steps = [*plugin_names(manifest, "embedder"), *plugin_names(manifest, "clusterer")]
    steps = [step for step in steps if step != "none"]
    method = manifest["settings"].get("method", "+".join(steps))  # release 0.1.0 recorded none
    words = setting_in_words(method)
    if isinstance(method, str) and not all(step in method for step in steps):
        words += f" ({', '.join(steps)})"
    return {"Method": words}


def seed_facts(manifest: Manifest) -> dict[str, str]:
    seeds = manifest.get("seeds", [])
    if len(seeds) > 1:
        return {"Seed": f"{seeds[0]}, the first of {len(seeds)}"}
    return {"Seed": str(manifest["settings"]["seed"])}


def plugin_names(manifest: Manifest, kind: str) -> list[str]:
    """The distinct plugins of one kind."""
    names = [plugin["name"] for plugin in manifest["plugins"] if plugin["kind"] == kind]
    return list(dict.fromkeys(names))


def setting_in_words(setting: object) -> str:
    """A setting's value. Where a study's variants differ in it, their distinct values."""
    if isinstance(setting, Mapping):
        return ", ".join(dict.fromkeys(map(str, setting.values())))
    return str(setting)


def setting_lines(manifest: Manifest, unused: Collection[str]) -> dict[str, str]:
    """Every setting that has a value, with a study's windows as they were settled."""
    settings = manifest["settings"] | manifest.get("schedule", {})
    lines = {name: _flattened(value) for name, value in settings.items() if name not in unused}
    return {name: text for name, text in lines.items() if text}


def plugin_lines(manifest: Manifest, unused: Collection[str]) -> dict[str, str]:
    """The plugins by kind, with their settings and where they came from."""
    lines = {}
    for kind in dict.fromkeys(plugin["kind"] for plugin in manifest["plugins"]):
        if kind in unused:
            continue
        own = [plugin for plugin in manifest["plugins"] if plugin["kind"] == kind]
        labels = list(dict.fromkeys(map(_label, own)))
        if len(labels) > MOST_PLUGINS_NAMED:  # a grid, whose values are among the settings
            labels = plugin_names(manifest, kind)
        origins = dict.fromkeys(plugin["origin"] for plugin in own)
        lines[f"{kind} plugin"] = f"{'; '.join(labels)}, from {', '.join(origins)}"
    return lines


def _label(plugin: Manifest) -> str:
    settings = _flattened(plugin["settings"])
    return f"{plugin['name']} ({settings})" if settings else plugin["name"]


def _flattened(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Mapping):
        texts = {str(name).rstrip(":"): _flattened(own) for name, own in value.items()}
        return ", ".join(f"{name} = {text}" for name, text in texts.items() if text)
    if isinstance(value, list | tuple):
        is_nested = any(isinstance(each, Mapping | list | tuple) for each in value)
        return ("; " if is_nested else ", ").join(map(_flattened, value))
    return str(value)
