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
      - games.md
      - envs.md
      - positions.md
      - play.md
  - Agents:
      - training.md
      - evaluating.md
      - learners.md
      - language.md
      - planner.md
      - solver.md
  - results.md
  - Reference:
      - Python: python.md
      - Command line: commands.md
      - formats.md
  - contributing.md

not_in_nav: /source/
