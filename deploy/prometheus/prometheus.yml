global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # List every replica by its own address: a load balancer's would mix their counters.
  - job_name: wellworn
    # Without a key, tasks and sites have pseudonyms.
    authorization:
      credentials_file: /run/secrets/api_key
    static_configs:
      - targets: [service:8000]
