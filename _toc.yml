format: jb-book
root: book/welcome
parts:
  - caption: Before you start
    chapters:
      - file: book/00a_markov_chains
      - file: book/00b_concentration
  - caption: Learning by optimism
    numbered: 1
    chapters:
      - file: book/01_average_reward
      - file: book/02_optimism
      - file: book/03_ucrl
  - caption: Learning with options
    numbered: 1
    chapters:
      - file: book/04_options
      - file: book/05_sucrl
      - file: book/06_chains
      - file: book/07_condition_numbers
      - file: book/08_nested_evi
      - file: book/09_regret_bound
  - caption: The distribution norm
    numbered: 1
    chapters:
      - file: book/10_distribution_norm
      - file: book/11_hardness
      - file: book/12_ucrl_distribution_norm
  - caption: Experiments
    numbered: 1
    chapters:
      - file: book/13_grid
      - file: book/14_four_rooms
      - file: book/15_your_own_problem
      - file: book/16_trillion_steps
  - caption: Beyond the papers
    numbered: 1
    chapters:
      - file: book/17_without_stalls
      - file: book/18_league
      - file: book/19_finding_options
  - caption: The proofs in full
    numbered: 1
    chapters:
      - file: book/20_ucrl_regret
      - file: book/21_fsucrl_regret
      - file: book/22_lower_bounds
      - file: book/23_hardness_bound
  - caption: Problem sets and projects
    chapters:
      - file: book/set1_ucrl
      - file: book/set2_sucrl
      - file: book/set3_fsucrl
      - file: book/set4_norm
      - file: book/set5_sampling
      - file: book/projects
  - caption: Appendices
    chapters:
      - file: book/notation
      - file: book/glossary
      - file: book/departures
      - file: book/departures_norm
      - file: book/teaching
      - file: book/reference
        sections:
          - file: book/reference/models
          - file: book/reference/discovery
          - file: book/reference/domains
          - file: book/reference/analysis
          - file: book/reference/bounds
          - file: book/reference/confidence
          - file: book/reference/planning
          - file: book/reference/learners
          - file: book/reference/own_parts
          - file: book/reference/running
          - file: book/reference/paper
          - file: book/reference/league
          - file: book/reference/plots
          - file: book/reference/widgets
          - file: book/reference/exercises
      - file: book/source
      - file: book/performance
      - file: book/contributing
      - file: book/bibliography
