# What a Cinder depends on, as unprivileged Pods. The test fills in each ${VARIABLE}.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: mariadb, labels: {service: mariadb}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: &pod {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      volumes: &volumes [{name: data, emptyDir: {}}, {name: tls, secret: {secretName: tls}}]
      containers:
        - name: mariadb
          image: ${IMAGE}
          securityContext: &container {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          volumeMounts: &mounts [{name: data, mountPath: /data}, {name: tls, mountPath: /tls}]
          command:
            - sh
            - -ec
            - |
              mariadb-install-db --no-defaults --datadir=/data/mysql --skip-test-db --skip-name-resolve
              echo "CREATE OR REPLACE USER admin IDENTIFIED BY '${PASSWORD}';" >/data/admin.sql
              echo "GRANT ALL ON *.* TO admin WITH GRANT OPTION;" >>/data/admin.sql
              exec mariadbd --no-defaults --datadir=/data/mysql --socket=/data/socket --skip-name-resolve \
                --init-file=/data/admin.sql --innodb-flush-log-at-trx-commit=0 \
                --ssl-ca=/tls/ca.crt --ssl-cert=/tls/tls.crt --ssl-key=/tls/tls.key
          readinessProbe:
            exec: {command: [mariadb, --host=127.0.0.1, --user=admin, "--password=${PASSWORD}", --execute=SELECT 1]}
            periodSeconds: 3
            timeoutSeconds: 10
  - apiVersion: v1
    kind: Pod
    metadata: {name: rabbitmq, labels: {service: rabbitmq}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: *pod
      volumes: *volumes
      containers:
        - name: rabbitmq
          image: ${IMAGE}
          securityContext: *container
          volumeMounts: *mounts
          command:
            - sh
            - -ec
            - |
              printf '%s\n' listeners.ssl.default=5671 ssl_options.certfile=/tls/tls.crt ssl_options.keyfile=/tls/tls.key >/data/rabbitmq.conf
              exec rabbitmq-server
          env:
            # Under this name, the broker finds itself without DNS.
            - {name: RABBITMQ_NODENAME, value: rabbit@localhost}
            - {name: RABBITMQ_CONFIG_FILE, value: /data/rabbitmq.conf}
            - {name: RABBITMQ_DEFAULT_USER, value: cinder}
            - {name: RABBITMQ_DEFAULT_PASS, value: "${PASSWORD}"}
            - {name: RABBITMQ_MNESIA_BASE, value: /data/mnesia}
            - {name: RABBITMQ_ENABLED_PLUGINS_FILE, value: /data/plugins}
            - {name: RABBITMQ_LOG_BASE, value: /data/log}
            - {name: RABBITMQ_LOGS, value: "-"}
            # Erlang would otherwise spin while idle, and size its tables by the limit on open files.
            - {name: RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS, value: +sbwt none +sbwtdcpu none +sbwtdio none}
            - {name: ERL_MAX_PORTS, value: "4096"}
          readinessProbe: {tcpSocket: {port: 5672}, periodSeconds: 3, timeoutSeconds: 10}
      # The Service would otherwise set RABBITMQ_ variables of its own.
      enableServiceLinks: false
  - apiVersion: v1
    kind: Pod
    metadata: {name: memcached, labels: {service: memcached}}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: *pod
      containers:
        - name: memcached
          image: ${IMAGE}
          securityContext: *container
          command: [memcached]
          readinessProbe: {tcpSocket: {port: 11211}, periodSeconds: 3, timeoutSeconds: 10}
  - {apiVersion: v1, kind: Service, metadata: {name: mariadb}, spec: {selector: {service: mariadb}, ports: [{port: 3306}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: rabbitmq}, spec: {selector: {service: rabbitmq}, ports: [{name: plain, port: 5672}, {name: tls, port: 5671}]}}
  - {apiVersion: v1, kind: Service, metadata: {name: memcached}, spec: {selector: {service: memcached}, ports: [{port: 11211}]}}
  # The test's hands and eyes: it calls the servers, and has a mount of the export that is not Cinder's.
  - apiVersion: v1
    kind: Pod
    metadata: {name: client}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, runAsUser: 42424, runAsGroup: 42424, seccompProfile: {type: RuntimeDefault}}
      volumes:
        - name: export
          csi: {driver: nfs.csi.k8s.io, volumeAttributes: {server: "${NFS_SERVER}", share: /volumes}}
        - name: export-b
          csi: {driver: nfs.csi.k8s.io, volumeAttributes: {server: "${NFS_SERVER}", share: /volumes-b}}
      containers:
        - name: client
          image: ${IMAGE}
          securityContext: *container
          volumeMounts: [{name: export, mountPath: /export}, {name: export-b, mountPath: /export-b}]
          command: [sleep, infinity]
