<?xml version="1.0" encoding="UTF-8"?>
<!-- Channels and queues, and the AMQP port that reaches them. A node does not start if this file fails. -->
<server xmlns="urn:jboss:service:7.0">
  <mbean code="io.trunkline.router.Router" name="trunkline:type=Router"/>

  <mbean code="io.trunkline.broker.Broker" name="trunkline:type=Broker">
    <attribute name="DataDirectory">${trunkline.home}${/}data</attribute>
    <attribute name="AutoCreate">true</attribute>
  </mbean>

  <!-- Listens on the node's address, at 5672 plus its port offset, unless BindAddress or Port is set. -->
  <mbean code="io.trunkline.amqp.AmqpListener" name="trunkline:type=Listener,name=amqp">
    <depends>trunkline:type=Broker</depends>
  </mbean>
</server>
