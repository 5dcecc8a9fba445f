"""The numbers inside each kind of block, for one example.

Every result is read from the engine. Only the steps towards it, such as one product of a sum, are worked out here.
"""
