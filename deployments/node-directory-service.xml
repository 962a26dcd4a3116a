<?xml version="1.0" encoding="UTF-8"?>
<!-- How the nodes of this cluster find each other. Their routers then connect, and their voters form a group. -->
<server xmlns="urn:jboss:service:7.0">
  <!-- With an empty Stack, only connectors join routers, and no voters are found. -->
  <mbean code="io.trunkline.peering.NodeDirectory" name="trunkline:type=NodeDirectory">
    <attribute name="Stack">${trunkline.mesh.stack:tcp}</attribute>
    <depends>trunkline:type=Broker</depends>
  </mbean>
</server>
