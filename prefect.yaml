# The single definition of finreason's deployments. `finreason up` applies it.
name: finreason

# Workers import the installed package, so there is no code to fetch.
pull: []

deployments:
  - name: pipeline
    entrypoint: finreason.flows.pipeline.pipeline
    work_pool: {name: cpu}

  - name: prepare-data
    entrypoint: finreason.flows.prepare_data.prepare_data
    work_pool: {name: cpu}

  - name: synthesize-rules
    entrypoint: finreason.flows.synthesize_rules.synthesize_rules
    work_pool: {name: cpu}

  - name: train
    entrypoint: finreason.flows.train.train
    work_pool: {name: gpu}

  - name: train-metarule
    entrypoint: finreason.flows.train_metarule.train_metarule
    work_pool: {name: gpu}

  - name: train-finder
    entrypoint: finreason.flows.train_finder.train_finder
    work_pool: {name: gpu}

  # The training stages of `pipeline`, `ablate` and `sweep`.
  - name: train-stage
    entrypoint: finreason.flows.train.train_stage
    work_pool: {name: gpu}

  - name: train-metarule-stage
    entrypoint: finreason.flows.train_metarule.train_metarule_stage
    work_pool: {name: gpu}

  - name: train-finder-stage
    entrypoint: finreason.flows.train_finder.train_finder_stage
    work_pool: {name: gpu}

  # With FINREASON_STORE, this is all that `gpu` runs: `up` moves its other deployments to `cpu`.
  - name: train-from-store
    entrypoint: finreason.flows.train_from_store.train_from_store
    work_pool: {name: gpu}

  - name: ablate
    entrypoint: finreason.flows.ablate.ablate
    work_pool: {name: cpu}

  - name: sweep
    entrypoint: finreason.flows.sweep.sweep
    work_pool: {name: cpu}

  - name: evaluate
    entrypoint: finreason.flows.evaluate.evaluate
    work_pool: {name: cpu}

  # A pipeline sends models with a pretrained encoder here.
  - name: evaluate-gpu
    entrypoint: finreason.flows.evaluate.evaluate
    work_pool: {name: gpu}

  - name: evaluate-arithmetic
    entrypoint: finreason.flows.evaluate.evaluate_arithmetic
    work_pool: {name: cpu}

  - name: evaluate-prompted
    entrypoint: finreason.flows.evaluate_prompted.evaluate_prompted
    work_pool: {name: cpu}

  - name: evaluate-prompted-arithmetic
    entrypoint: finreason.flows.evaluate_prompted.evaluate_prompted_arithmetic
    work_pool: {name: cpu}

  # Those two send llm:NAME here.
  - name: evaluate-prompted-gpu
    entrypoint: finreason.flows.evaluate_prompted.evaluate_prompted
    work_pool: {name: gpu}

  - name: evaluate-prompted-arithmetic-gpu
    entrypoint: finreason.flows.evaluate_prompted.evaluate_prompted_arithmetic
    work_pool: {name: gpu}

  - name: score
    entrypoint: finreason.flows.score.score
    work_pool: {name: cpu}

  - name: answer
    entrypoint: finreason.flows.answer.answer
    work_pool: {name: cpu}

  - name: store-facts
    entrypoint: finreason.flows.store_facts.store_facts
    work_pool: {name: cpu}

  - name: fetch
    entrypoint: finreason.flows.fetch.fetch
    work_pool: {name: cpu}

  # It asks EDGAR for nothing until `finreason fetch --watch` names a company.
  - name: watch-filings
    entrypoint: finreason.flows.watch_filings.watch_filings
    work_pool: {name: cpu}
    schedules:
      - {cron: "0 4 * * *", timezone: UTC}
    concurrency_limit: {limit: 1, collision_strategy: CANCEL_NEW}

  - name: train-concepts
    entrypoint: finreason.flows.train_concepts.train_concepts
    work_pool: {name: cpu}

  - name: nightly
    entrypoint: finreason.flows.nightly.nightly
    work_pool: {name: cpu}
    schedules:
      - {cron: "0 2 * * *", timezone: UTC}
    # Missed runs all start together once a worker is back: let one through.
    concurrency_limit: {limit: 1, collision_strategy: CANCEL_NEW}
