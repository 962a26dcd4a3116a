package shop;

/** The nested MBean of {@code old-service.xml}. */
public class Audit {}
