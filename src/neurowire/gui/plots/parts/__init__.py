"""What the plots are built from: axes, a legend, a picture, and the marks around them."""
