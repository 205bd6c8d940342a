"""Numbers in, a Plotly heatmap, an Altair chart or a Graphviz diagram out."""
