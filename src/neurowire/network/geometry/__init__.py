"""The geometry of a drawn network: boxes, the routes of wires, and the places of labels."""
