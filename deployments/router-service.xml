<?xml version="1.0" encoding="UTF-8"?>
<!-- Connects this node's router to other routers. The router itself is in broker-service.xml. -->
<server xmlns="urn:jboss:service:7.0">
  <!-- Listens on the node's address, at 7830 plus its port offset, unless BindAddress or Port is set. -->
  <mbean code="io.trunkline.amqp.RouterNetwork" name="trunkline:type=RouterNetwork">
    <depends>trunkline:type=Broker</depends>
  </mbean>
</server>
