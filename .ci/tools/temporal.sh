# A real Temporal server, for the tests of the farm across hosts.
conda_install temporal temporalio-cli
