from solitaire_gym.cli import main

main()
