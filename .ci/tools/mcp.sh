# shellcheck shell=bash
# The official Python client, which the MCP server is tested against.
mcp_version=2.4.1
export TAPIR_TEST_MCP_PYTHON=$TOOLS/mcp/bin/python
if ! "$TAPIR_TEST_MCP_PYTHON" -m pip freeze 2>/dev/null | grep -x "mcp==$mcp_version" >/dev/null; then
	python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
	python3 -m venv --clear "$TOOLS/mcp"
	"$TAPIR_TEST_MCP_PYTHON" -m pip install -q "mcp==$mcp_version"
fi
