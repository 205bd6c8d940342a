"""The app: its state, its frame, its widgets and its screens. Only it imports Streamlit."""
