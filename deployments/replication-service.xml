<?xml version="1.0" encoding="UTF-8"?>
<!-- Replicates clustered stores. It opens no port and stores nothing until the node knows of voters. -->
<server xmlns="urn:jboss:service:7.0">
  <!-- Listens on the node's address, at 7860 plus its port offset. -->
  <mbean code="io.trunkline.replication.Replication" name="trunkline:type=Replication"/>
</server>
