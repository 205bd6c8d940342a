"""Numbers in, a Plotly, Vega-Lite or Graphviz figure out."""
