dag:
  description: Two forecasts side by side, between a start and a summary.
  max_active_runs: 1
  concurrency: 2
tasks:
  task-preprocessing: { downstream: [high-water, low-water] }
  high-water: { downstream: [task-postprocessing] }
  low-water: { downstream: [task-postprocessing] }
  task-postprocessing: { downstream: [] }
