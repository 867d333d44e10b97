"""Every public name is documented, and the examples in the docstrings run."""

import doctest
import inspect
import re
from contextlib import chdir

import pytest

import albatross_sim as albatross
from albatross_sim.learners.flatten import flatten
from albatross_sim.learners.registry import make_learner
from albatross_sim.network import car_skims
from albatross_sim.report import pages

# Those that the docs name by their modules.
DEEPER = (
    flatten, make_learner, car_skims, pages.write_run_report, pages.write_comparison_report,
    pages.write_evaluation_report,
)  # fmt: skip
PUBLIC = {
    name: each
    for package in (albatross, albatross.choice)
    for name in package.__all__
    if callable(each := getattr(package, name))
} | {each.__name__: each for each in DEEPER}
EXAMPLES = [test for each in PUBLIC.values() for test in doctest.DocTestFinder().find(each, globs={}) if test.examples]


def entries(docstring, *sections):
    """The names that have a description under these headings."""
    bodies = re.findall(rf"^(?:{'|'.join(sections)})\n-+\n(.*?)(?:\n\n|\Z)", docstring, re.M | re.S)
    heads = re.findall(r"^(\S.*)\n    \S", "\n".join(bodies), re.M)
    return {name.strip("* ") for head in heads for name in head.partition(" : ")[0].split(",")}


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_explains_its_parameters_and_its_result(name):
    public = PUBLIC[name]
    assert public.__doc__ and not public.__doc__.startswith(f"{name}(")
    if public is albatross.InputError:
        return
    docstring, signature = inspect.getdoc(public), inspect.signature(public)
    if inspect.isclass(public):
        inherited = "\n\n".join(inspect.getdoc(kind) or "" for kind in public.__mro__)
        described = entries(inherited, "Parameters", "Attributes")
        # pydantic gives this name to the keys that are not declared.
        assert set(signature.parameters) - {"extra_data"} <= described
    else:
        assert set(signature.parameters) == entries(docstring, "Parameters")
        assert bool(entries(docstring, "Returns", "Yields")) == (signature.return_annotation is not None)


def run_examples(test, names):
    test.globs, report = names, []
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
    return names


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """By package, the names that the example in its own docstring sets up for the others."""
    with chdir(tmp_path_factory.mktemp("examples")):
        finder = doctest.DocTestFinder(recurse=False)
        return {package: run_examples(finder.find(package)[0], {}) for package in (albatross, albatross.choice)}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda test: test.name)
def test_an_example_gives_what_it_shows(example, shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name = example.name.partition(".")[0]
    package = albatross.choice if name in albatross.choice.__all__ else albatross
    run_examples(example, shared[package] | ({name: PUBLIC[name]} if PUBLIC[name] in DEEPER else {}))
