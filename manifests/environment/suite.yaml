everywhere: [environment/surroundings.yaml]
