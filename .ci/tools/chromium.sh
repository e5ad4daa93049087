# shellcheck shell=bash
# The console is tested in Chromium. The tests of importing print PDFs with it, from HTML that docutils makes of reStructuredText.
command -v chromium >/dev/null || apt_install chromium fonts-dejavu-core
python3 -c "import docutils" 2>/dev/null || apt_install python3-docutils
