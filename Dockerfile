# The explorer for a public host. docs/hosting.md has the recipe.
FROM python:3.11-slim

RUN useradd --create-home --uid 1000 explorer
USER explorer
WORKDIR /home/explorer
ENV PATH=/home/explorer/venv/bin:$PATH PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1

# PyTorch's CPU build spares the image about 4 GB of CUDA.
COPY --chown=explorer requirements.txt source/
RUN python -m venv venv && pip install uv \
    && { uv pip install --python venv/bin/python --torch-backend cpu --no-deps --compile-bytecode \
        "$(grep ^torch== source/requirements.txt)" || echo "No CPU build was found."; } \
    && pip uninstall --yes uv && pip install -r source/requirements.txt

COPY --chown=explorer . source/
RUN pip install --no-deps ./source

# Visitors cannot download models, so these come with the image. Empty, there are none.
ARG MODELS="google-t5/t5-small distilbert/distilbert-base-uncased distilbert/distilgpt2"
RUN [ -z "$MODELS" ] || seq2seq-explorer models --download $MODELS

ENV SEQ2SEQ_EXPLORER_PUBLIC=1 HF_HUB_OFFLINE=1 STREAMLIT_SERVER_HEADLESS=true PORT=7860
EXPOSE 7860
CMD ["sh", "-c", "exec seq2seq-explorer app --address 0.0.0.0 --port $PORT"]
