# shellcheck shell=bash
# The gate reads screens without a tree, and its tests read masked images, by OCR.
command -v tesseract >/dev/null || apt_install tesseract-ocr
