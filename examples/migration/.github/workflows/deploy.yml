name: deploy

on:
  push:
    branches: [main]

env:
  TF_VAR_image: europe-west1-docker.pkg.dev/bookshop/images/shop:${{ github.sha }}

jobs:
  dev:
    runs-on: ubuntu-latest
    environment: dev
    strategy:
      matrix:
        root: [live/shared, live/dev]
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
      - run: terraform init && terraform apply -auto-approve
        working-directory: ${{ matrix.root }}

  prod:
    needs: dev
    runs-on: ubuntu-latest
    environment: prod
    strategy:
      matrix:
        root: [platform, service]
    steps:
      - uses: actions/checkout@v4
      - uses: hashicorp/setup-terraform@v3
      - run: terraform init && terraform apply -auto-approve
        working-directory: ${{ matrix.root }}
