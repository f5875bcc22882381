"""An ONNX model on ONNX Runtime. Run as a script, this writes a tiny one: the lane offset's standard deviation.

python examples/onnx_detector.py wander.onnx
drowsebench run smoke --detector examples/onnx_detector.py:Onnx --param model=wander.onnx
"""

import sys

import numpy as np
import onnxruntime

from drowsebench.pipeline import Block, Decision

MODEL = """
<ir_version: 8, opset_import: ["" : 17]>
wander (float[1, 7200] lane_offset) => (float[1, 1] score) {
    mean = ReduceMean(lane_offset)
    centred = Sub(lane_offset, mean)
    squares = Mul(centred, centred)
    variance = ReduceMean(squares)
    score = Sqrt(variance)
}
"""


class Onnx:
    channels = ("lane_offset",)
    step_s = 5.0
    window_s = 120.0

    def __init__(self, model: str, limit: float = 0.33) -> None:
        """ONNX Runtime opens the file itself. It is in the detector's hash because --param names it."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the drives already run side by side
        self.session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self.limit = limit

    def update(self, block: Block) -> Decision:
        offset_m = block["lane_offset"]
        if np.isnan(offset_m).mean() > 0.5:
            return Decision(alarm=False)
        filled = np.nan_to_num(offset_m, nan=np.nanmean(offset_m))
        score = self.session.run(["score"], {"lane_offset": filled[None].astype(np.float32)})[0].item()
        return Decision(alarm=score > self.limit, score=score)


if __name__ == "__main__":
    import onnx

    onnx.save(onnx.parser.parse_model(MODEL), sys.argv[1])
