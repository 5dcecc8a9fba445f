"""What differs between two networks and their settings, in words."""

from collections.abc import Iterator

from neurowire.model.settings import Settings
from neurowire.network.graph import Network
from neurowire.network.options import Declared, choice_label


def words_for(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return (
        f"{value:g}"
        if isinstance(value, float)
        else choice_label(value)
        if isinstance(value, str) and value
        else str(value)
    )


def _options(before: Declared, after: Declared) -> Iterator[tuple[str, str, str]]:
    """Each one's name, title and change."""
    for option in before.options():
        old = getattr(before, option.name)
        new = getattr(after, option.name)
        if old != new and option.name != "decisions":
            yield option.name, option.title, f"{words_for(old)} → {words_for(new)}"


def differences(before: Network, settings: Settings, after: Network, new_settings: Settings) -> list[str]:
    gone, come = (
        [node.name for node in one.shown.nodes if not other.members([node.id])]
        for one, other in ((before, after), (after, before))
    )
    said = [
        f"{verb} {', '.join(some)}"
        for verb, names, others in (("Added", come, gone), ("Removed", gone, come))
        if (some := [name for name in names if name not in others] or names)
    ]
    shared = {node.id for node in before.nodes if node.id in after and type(after[node.id].layer) is type(node.layer)}
    for node in (node for node in after.nodes if node.id in shared):
        old = before[node.id]
        owner = after[node.group].name if node.group else node.name
        for name, title, change in _options(old.layer, node.layer):
            if name == "trainable":
                said.append(f"{owner}: {'frozen' if node.layer.is_frozen else 'unfrozen'}")
            else:
                said.append(
                    f"{node.name}: {change} {title.lower()}"
                    if name == node.layer.width_option
                    else f"{node.name}: {title.lower()} {change}"
                )
        said += (
            [f"{node.name}: {'silenced' if node.silenced else 'unsilenced'}"] if old.silenced != node.silenced else []
        )
    if len(shared) == len(before.nodes) == len(after.nodes):
        old_wires, new_wires = ({(wire.source, wire.target) for wire in one.wires} for one in (before, after))
        for verb, wires in (("Cut", old_wires - new_wires), ("Wired", new_wires - old_wires)):
            said += [f"{verb} {after[source].name} to {after[target].name}" for source, target in sorted(wires)]
    return list(
        dict.fromkeys([*said, *(f"{title}: {change}" for _, title, change in _options(settings, new_settings))])
    )
