"""What the figures are drawn with: a canvas, text, axes, legends and colours."""
