apiVersion: v2
name: gate
version: 0.1.0
