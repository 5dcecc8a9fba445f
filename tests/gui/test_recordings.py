from tables import recordings, write

import neurowire as nw


def test_a_recurrent_network_gets_settings_of_its_own_and_undo_brings_back_both(user, tmp_path):
    user.show(nw.Project.from_data(write(tmp_path / "flights.csv", recordings()), "way", group="flight"))
    document = user.document
    network = document.network
    settings = document.settings
    user.command("Use a recurrent network")
    assert any(isinstance(node.layer, nw.GRU) for node in document.network.nodes)
    assert (document.settings.optimizer, document.settings.weight_decay) == ("adamw", 0.05)
    user.press("Ctrl+Z")
    assert document.network.nodes == network.nodes
    assert document.settings == settings
