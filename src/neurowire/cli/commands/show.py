from neurowire.cli import terminal
from neurowire.cli.arguments import AsJson, ProjectName, aligned, print_json


def show(name: ProjectName, as_json: AsJson = False) -> None:
    """Show a project's layers, shapes, weight counts and problems."""
    from neurowire.project.project import Project
    from neurowire.wording import shape_text

    project = Project.named(name)
    network = project.network
    lowered = project.model.lowered
    nodes = network.in_order()
    shapes = lowered.shapes
    sources = {
        node.id: [network[wire.source].name + " (feedback)" * wire.delay for wire in network.wires_into(node.id)]
        for node in nodes
    }
    if as_json:
        layers = [
            {"name": node.name, **node.model_dump()["layer"], "inputs": sources[node.id]}
            | {"shape": shapes.get(node.id), "weights": lowered.weight_count(node.id)}
            for node in nodes
        ]
        problems = [
            {"block": p.node and network[p.node].name, "message": p.message, "blocking": p.blocking}
            for p in project.problems
        ]
        summary = {"title": project.title, "weights": lowered.weight_count(), "steps": project.progress.steps}
        print_json(summary | {"layers": layers, "problems": problems, "settings": project.settings.model_dump()})
        return

    table = [["Block", "Kind", "Details", "From", "Gives", "Weights"]] + [
        [
            *(node.name, node.layer.title, lowered.summary(node), ", ".join(sources[node.id])),
            shape_text(shapes[node.id]) if node.id in shapes else "?",
            f"{lowered.weight_count(node.id):,}",
        ]
        for node in nodes
    ]
    terminal.show(project.title, "", *aligned(table, right=[5]))
    steps = project.progress.steps
    print(f"\n{lowered.weight_count():,} weights,", f"trained for {steps:,} steps." if steps else "not trained yet.")
    if project.model.is_an_ensemble:
        print(f"It is an ensemble: its answer is the average of {project.settings.members} such networks.")
    for problem in project.problems:
        terminal.show(f"{'Problem' if problem.blocking else 'Note'}: {problem.message}")
