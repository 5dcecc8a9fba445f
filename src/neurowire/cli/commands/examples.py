from neurowire.cli.arguments import AsJson, print_json
from neurowire.project import examples as shipped


def examples(as_json: AsJson = False) -> None:
    """List the examples."""
    found = shipped.examples()
    if as_json:
        print_json([{"name": e.name, "title": e.title, "summary": e.summary} for e in found])
        return
    width = max(len(example.name) for example in found)
    for example in found:
        print(f"{example.name:{width}}  {example.summary}")
