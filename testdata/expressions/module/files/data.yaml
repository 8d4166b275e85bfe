tools:
  - go
  - name: node
    on: yes
