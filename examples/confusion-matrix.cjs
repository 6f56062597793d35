// An enew worker for ml-confusion-matrix:
//   npm install ml-confusion-matrix && enew check 'exec:node examples/confusion-matrix.cjs'
const readline = require("node:readline");
const { ConfusionMatrix } = require("ml-confusion-matrix");

const METHODS = {
  accuracy: "getAccuracy",
  tpr: "getTruePositiveRate",
  tnr: "getTrueNegativeRate",
  fpr: "getFalsePositiveRate",
  fnr: "getFalseNegativeRate",
  precision: "getPositivePredictiveValue",
  npv: "getNegativePredictiveValue",
  fdr: "getFalseDiscoveryRate",
  "false-omission-rate": "getFalseOmissionRate",
  f1: "getF1Score",
  mcc: "getMatthewsCorrelationCoefficient",
};

function answer({ op, formula, arguments: given }) {
  if (op === "hello") {
    return {
      protocol: 1,
      name: "ml-confusion-matrix",
      version: require("ml-confusion-matrix/package.json").version,
      runtime: `Node.js ${process.version}`,
      implementations: Object.entries(METHODS).map(([formula, call]) => ({ formula, call })),
    };
  }
  const matrix = ConfusionMatrix.fromLabels(given.y_true, given.y_pred, { labels: [0, 1] });
  const value = matrix[METHODS[formula]](1);
  return { value: Number.isFinite(value) ? value : String(value) };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  let reply;
  try {
    reply = answer(request);
  } catch (error) {
    reply = { error: { type: error.name, message: error.message } };
  }
  console.log(JSON.stringify({ id: request.id, ...reply }));
});
