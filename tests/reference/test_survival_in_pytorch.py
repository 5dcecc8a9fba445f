import runpy

import numpy as np
import pytest
from follow_ups import trial
from samples import Descent
from tables import write

import neurowire as nw

torch = pytest.importorskip("torch")


def test_the_exported_program_predicts_and_trains_with_the_engines_loss_and_gradient(tmp_path):
    rows = trial(80)
    project = nw.Project.from_data(write(tmp_path / "trial.csv", rows), "died", duration="days")
    project.train(3, members=1, input_penalty=0)
    project.export(tmp_path / "exported.py", "pytorch")
    program = runpy.run_path(str(tmp_path / "exported.py"))
    ours = project.predict(tmp_path / "trial.csv")["risk_died"]
    np.testing.assert_allclose(program["predict"](rows)["risk_died"], ours, atol=1e-5)

    answers = np.column_stack([rows["days"], rows["died"]])
    wanted = torch.from_numpy(program["encode"](answers, 0))
    network = program["trained"]()
    (log_ratios,) = network(torch.from_numpy(program["prepare"](rows)))
    events, exposures = wanted.T
    loss = torch.nn.functional.poisson_nll_loss(log_ratios[:, 0] + exposures.log(), events) - events.mean()
    loss.backward()
    descent = Descent(project, np.float32, batch=80)
    assert descent.loss() == pytest.approx(loss.item(), rel=1e-4)
    assert program["hazard_loss"](log_ratios, wanted).item() == pytest.approx(loss.item(), rel=1e-4)
    gradient = descent.gradient()
    output = project.model.lowered.answers[0].node
    kernel, bias = project.model.lowered.parameters[output]
    for parameter, theirs in ((kernel, network.output.weight), (bias, network.output.bias)):
        np.testing.assert_allclose(parameter.within(descent.weights, gradient).ravel(), theirs.grad.ravel(), atol=1e-5)

    before = network.output.weight.detach().clone()
    program["train"](network, rows, {"died": answers}, epochs=1)
    assert (network.output.weight.cpu() - before).abs().max() > 0
