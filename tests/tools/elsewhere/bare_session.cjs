// Run models/text_classifier.json, converted, in ONNX Runtime's JavaScript package.
const assert = require("node:assert");
const fs = require("node:fs");
const ort = require("onnxruntime-web");

const int64 = (values, shape) => new ort.Tensor("int64", BigInt64Array.from(values, BigInt), shape);

async function main() {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(fs.readFileSync(process.argv[2]));
  const words = int64([1, 1, 2], [3, 1]);
  const results = await session.run({ words, "words.lod0": int64([0, 2, 2, 3], [4]) });

  // Word 1 has the logits -1.77 and 1.77, and word 2 has 1.59 and -1.59.
  [0.971805, 0.5, 0.039925].forEach((want, row) => {
    assert(Math.abs(results.probabilities.data[2 * row + 1] - want) < 1e-5);
  });
  assert.deepEqual(Array.from(results["attention.lod0"].data, Number), [0, 2, 2, 3]);
  console.log(`onnxruntime-web ${ort.env.versions.web} gives the expected results`);
}

main();
