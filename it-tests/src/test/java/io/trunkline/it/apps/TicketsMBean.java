package io.trunkline.it.apps;

public interface TicketsMBean {}
