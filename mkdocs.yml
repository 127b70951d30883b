site_name: solitaire-gym
theme:
  name: readthedocs
  highlightjs: false # It would load from the internet.
use_directory_urls: false # So that site/index.html opens without a server.
hooks: [docs/generated_pages.py]
exclude_docs: "*.py\n__pycache__/"

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions: [pymdownx.superfences]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            members_order: source
            filters: ["!^_"]

nav:
  - Home: index.md
  - tutorial.md
  - The games:
      - spider.md
      - maria.md
      - envs.md
      - positions.md
  - Agents:
      - agents.md
      - training.md
      - evaluating.md
      - solver.md
      - planner.md
      - play.md
      - scaling.md
  - Research:
      - search.md
      - learners.md
      - datasets.md
      - language.md
      - libraries.md
  - Figures:
      - results.md
      - performance.md
  - Reference:
      - reference.md
      - Python: python.md
      - Command line: commands.md
      - formats.md
      - glossary.md
  - Development:
      - architecture.md
      - contributing.md

not_in_nav: /source/
