<?xml version="1.0" encoding="UTF-8"?>
<!-- Clustered stores. Nothing listens or is stored until the node is given voters, or hears of some. -->
<server xmlns="urn:jboss:service:7.0">
  <!-- Listens on the node's address, at 7860 plus its port offset. -->
  <mbean code="io.trunkline.replication.Replication" name="trunkline:type=Replication"/>

  <!-- Lets the voters find each other, and tells other nodes of them. -->
  <mbean code="io.trunkline.replication.ReplicationMesh" name="trunkline:type=ReplicationMesh">
    <attribute name="Stack">${trunkline.mesh.stack:tcp}</attribute>
  </mbean>
</server>
