# From the repository's root:
#   docker build -f deploy/Dockerfile -t wellworn .
#   docker build -f deploy/Dockerfile -t wellworn-cuda --build-arg DEVICE=cuda .
ARG DEVICE=cpu

FROM python:3.12-slim AS toolchain
RUN apt-get update && apt-get install -y --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
RUN python -m venv /opt/wellworn
ENV PATH=/opt/wellworn/bin:$PATH PIP_NO_CACHE_DIR=1

FROM toolchain AS torch-cpu
RUN pip install --index-url https://download.pytorch.org/whl/cpu torch==2.13.0

# This build of torch brings its own CUDA 13.0 libraries. The host needs NVIDIA's container toolkit, a driver of
# version 580 or newer, and a GPU of compute capability 7.5 (Turing, such as a T4) or higher.
FROM toolchain AS torch-cuda
RUN pip install --index-url https://download.pytorch.org/whl/cu130 torch==2.13.0

FROM torch-${DEVICE} AS build
COPY . /source
RUN pip install "/source[s3]"

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home wellworn && install -d -o wellworn -g wellworn /data
COPY --from=build /opt/wellworn /opt/wellworn
ENV PATH=/opt/wellworn/bin:$PATH WELLWORN_DATA_DIR=/data
USER 10001
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["wellworn"]
CMD ["serve", "--host", "0.0.0.0"]
