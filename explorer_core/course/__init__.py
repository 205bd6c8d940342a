"""Course material that needs no Streamlit."""
