# tapir-train. PyTorch is conda-forge's CPU build: a download of 0.3 GB, where PyPI's brings CUDA and fills 6 GB.
(conda_install torch python=3.12 pip pytorch-cpu=2.13.0 'torchvision=0.28.0=cpu*') # its programs stay off PATH
export TRAIN_PYTHON=$TOOLS/torch/bin/python
"$TRAIN_PYTHON" -m pip install --quiet --no-compile --root-user-action=ignore './train[test]' \
	accelerate==1.16.0 datasets==5.2.0 peft==0.22.0 transformers==5.27.1 trl==1.20.0
ln -sf "$TOOLS/torch/bin/tapir-train" "$TOOLS/bin/"
