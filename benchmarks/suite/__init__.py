"""Times panelboot beside its peers, and checks that they agree. scripts/benchmark runs it."""
