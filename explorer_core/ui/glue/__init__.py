"""All that leans on Streamlit's internals: selectors, history, routes and the action log."""
