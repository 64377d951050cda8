from dataclasses import dataclass

import numpy as np
import pytest

import peermap
from peermap.registry import PluginFactory, load_catalogue, make

OFFER = """
    class First:
        '''Everything in the first group.'''

        def __init__(self, tilt=0):
            self.tilt = tilt

        def weights(self, returns):
            return [1] + [0] * (returns.shape[1] - 1)

    @peermap.hookimpl
    def peermap_portfolio_models():
        return {"first": First}
"""
WINDOW = np.zeros((5, 2))


def test_an_entry_point_is_found_listed_and_made(install):
    install("acme", OFFER)
    row = peermap.plugins().set_index("name").loc["first"]
    assert row.tolist() == ["model", "acme 1.2", "tilt", "Everything in the first group."]
    assert make("model", "First").weights(WINDOW).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import not_installed", "failed to load: ModuleNotFoundError"),
        ("def (", "failed to load: SyntaxError"),
        ("raise SystemExit(1)", "failed to load: SystemExit"),
        (OFFER.replace("First}", "Frist}"), "failed to load: NameError"),
        (OFFER.replace("portfolio_models", "models"), "unknown hook 'peermap_models'"),
        (OFFER.replace("models()", "models(prices)"), "is invalid"),
        (OFFER.replace("@peermap.hookimpl", ""), "Is @peermap.hookimpl missing"),
        (OFFER.replace("First}", "First()}"), "must map names to factories"),
        (OFFER.replace('{"first": First}', "[First]"), "must map names to factories"),
        (OFFER.replace("First}", "dict}"), "must map names to factories"),
        ("raise peermap.PluginError('no licence')", "failed to load: PluginError: no licence"),
    ],
)
def test_a_broken_plugin_is_named_and_harms_no_other(install, source, message):
    install("broken", source)
    install("sound", OFFER.replace('"first"', '"other"'))
    with pytest.raises(peermap.InputError, match=f"The plugin broken 1.2 .*({message})"):
        make("model", "first")
    assert make("model", "other").weights(WINDOW).tolist() == [1, 0]
    assert make("model", "equal-weight").weights(WINDOW).tolist() == [0.5, 0.5]


def test_a_factory_given_by_its_address_is_imported_at_first_use(install):
    install("acme", OFFER.replace("First}", '"acme:First", "lost": "acme_lost:First"}'))
    assert make("model", "first", tilt=1).instance.tilt == 1
    with pytest.raises(peermap.PluginError, match=r"acme 1.2 \(acme_lost:First\) failed to load"):
        make("model", "lost")
    summaries = peermap.plugins().set_index("name")["summary"]
    assert summaries["first"] == "Everything in the first group."
    assert "ModuleNotFoundError" in summaries["lost"]


def test_every_built_in_address_leads_to_a_class():
    built_in = [entry for entry in load_catalogue().entries if entry.origin.startswith("peermap ")]
    assert all(isinstance(entry.factory, type) for entry in built_in)


def test_a_name_claimed_twice_is_an_error_that_names_both(install):
    install("acme", OFFER.replace('"first"', '"Equal_Weight"'))
    with pytest.raises(peermap.PluginError, match=r"claimed by both peermap \S+ and acme 1.2"):
        make("model", "equal-weight")
    assert any("acme 1.2" in mistake for mistake in load_catalogue().mistakes)
    assert make("model", "long-only").name == "long-only"


def test_editing_a_plugin_changes_the_fingerprint_under_which_it_is_cached(install):
    install("acme", OFFER)
    before = make("model", "first").fingerprint
    install("acme", OFFER.replace("tilt=0", "tilt=1"))
    assert make("model", "first").fingerprint not in (before, None)


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(peermap.InputError, match=r"Unknown model 'tangent'. .*capped-tangency"):
        make("model", "tangent")


def test_a_setting_that_reaches_no_plugin_is_refused():
    with pytest.raises(peermap.InputError, match=r"capped-tangency.cap\..*: max_leverage"):
        make("model", "capped-tangency", cap=3)


@dataclass(frozen=True)
class Columns:
    count: int = 2
    perplexity: float = 0

    def embed(self, features, *, seed):
        return features[:, : self.count]


class Hooks:
    @peermap.hookimpl
    def peermap_embedders(self):
        return {"columns": Columns}


def test_a_run_time_plugin_gets_grid_axes_and_the_context_that_it_names():
    hooks = Hooks()
    peermap.register(hooks)
    try:
        factory = PluginFactory({"columns": {"count": [1, 3]}})
        made = factory.make_all("embedder", "columns", perplexity=[5, 8], unnamed=1)
        with pytest.raises(peermap.PluginError, match="claimed by both"):
            peermap.register(Hooks())
    finally:
        peermap.unregister(hooks)
    assert {plugin.instance for plugin in made} == {Columns(c, p) for c in (1, 3) for p in (5, 8)}
    assert all(plugin.fingerprint is None for plugin in made)
    assert "columns" not in set(peermap.plugins()["name"])


@pytest.mark.parametrize(
    ("spec", "message"), [(Columns, r"not its class: Columns\(\)"), (3, "has no `embed` method")]
)
def test_an_object_of_the_wrong_sort_is_refused(spec, message):
    with pytest.raises(peermap.InputError, match=message):
        make("embedder", spec)


def test_editing_a_hook_changes_the_cache_key_of_what_it_offers(install):
    source = """
        import functools
        from peermap.embedders.pca import PCA

        @peermap.hookimpl
        def peermap_embedders():
            return {"mine": functools.partial(PCA, n_components=COUNT)}
    """
    fingerprints = []
    for count in "223":
        install("edited", source.replace("COUNT", count))
        fingerprints.append(make("embedder", "mine").fingerprint)
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


@pytest.mark.parametrize("options", [{"perplexity": 5}, {"tsne": "perplexity=5"}, ["tsne"]])
def test_options_of_another_form_are_refused(options):
    with pytest.raises(peermap.InputError, match="settings by plugin name"):
        PluginFactory(options)


def test_only_what_was_registered_can_be_withdrawn():
    with pytest.raises(peermap.InputError, match="is not registered"):
        peermap.unregister("birch")
