# shellcheck shell=bash
# What the guide's firmware sent from real TFLite Micro, and a model with the shapes of the one it ran.
cp "$FLATRING/tests/cli/captures/tflite_micro/kws_guide.etdp" trace.etdp
PYTHONPATH=$FLATRING/tests/cli python3 -B -c \
  'from model_files import *; save_tflite("kws.tflite", keyword_spotter())'
