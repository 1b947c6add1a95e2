# A GitHub Actions workflow to copy into .github/workflows/. Set the repository variable
# REPRISE_GIT_URL to where Reprise is cloned from, and pin REPRISE_COMMIT: seeds belong to a commit.
name: delivery guarantees
on: [push, pull_request]

env:
  REPRISE_COMMIT: main

jobs:
  faults:
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git python3-confluent-kafka
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ccache
          key: reprise-${{ env.REPRISE_COMMIT }}
      - name: Build Reprise
        env:
          REPRISE_GIT_URL: ${{ vars.REPRISE_GIT_URL }}
        run: |
          git clone "$REPRISE_GIT_URL" /opt/reprise
          git -C /opt/reprise checkout "$REPRISE_COMMIT"
          /opt/reprise/dev build
      - name: Run the pipeline under faults
        run: >
          /opt/reprise/build/release/reprise sim serve pipeline.toml
          --seeds 1..20 --shard ${{ matrix.shard }}/2 --jobs 4 --junit results.xml
          -- python3 app.py
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: failures-${{ matrix.shard }}
          path: |
            reprise-failures/
            results.xml
