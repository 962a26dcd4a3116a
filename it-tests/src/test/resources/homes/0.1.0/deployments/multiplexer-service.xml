<?xml version="1.0" encoding="UTF-8"?>
<!-- The factory that application MBeans get their channels from. A node does not start if this file fails. -->
<server xmlns="urn:jboss:service:7.0">
  <mbean code="io.trunkline.mux.JChannelFactory" name="jgroups.mux:name=Multiplexer">
    <attribute name="MultiplexerConfig">${trunkline.home}${/}conf${/}stacks.xml</attribute>
  </mbean>
</server>
