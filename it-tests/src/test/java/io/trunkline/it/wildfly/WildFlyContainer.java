package io.trunkline.it.wildfly;

import io.trunkline.it.arquillian.TrunklineContainer.Configuration;
import io.trunkline.it.harness.Trunkline;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.annotation.Annotation;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.MBeanServerConnection;
import org.jboss.arquillian.container.spi.client.container.DeployableContainer;
import org.jboss.arquillian.container.spi.client.container.DeploymentException;
import org.jboss.arquillian.container.spi.client.protocol.ProtocolDescription;
import org.jboss.arquillian.container.spi.client.protocol.metadata.ProtocolMetaData;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jboss.arquillian.test.spi.enricher.resource.ResourceProvider;
import org.jboss.shrinkwrap.api.Archive;

/**
 * Arquillian's view of the shared {@link WildFly}, which ends with the tests' JVM.
 *
 * <p>The profile {@code wildfly} runs this package's tests, and {@code SamplesIT} a second time. They share one server,
 * whose files stay in {@code it-tests/target/wildfly-server/}. The extension's archive is made from the distribution's
 * modules and descriptors, so a new library or MBean of the node needs no second edit.
 */
public class WildFlyContainer implements DeployableContainer<Configuration> {
    public static class ConnectionProvider implements ResourceProvider {
        @Override
        public boolean canProvide(Class<?> type) {
            return type == MBeanServerConnection.class;
        }

        @Override
        public Object lookup(ArquillianResource resource, Annotation... qualifiers) {
            try {
                return WildFly.shared().jmx();
            } catch (IOException e) {
                throw new UncheckedIOException("cannot reach WildFly", e);
            }
        }
    }

    @Override
    public Class<Configuration> getConfigurationClass() {
        return Configuration.class;
    }

    @Override
    public ProtocolDescription getDefaultProtocol() {
        return new ProtocolDescription("Local");
    }

    @Override
    public void start() {
        WildFly.shared();
    }

    @Override
    public ProtocolMetaData deploy(Archive<?> archive) throws DeploymentException {
        try {
            WildFly server = WildFly.shared();
            Path sample = Trunkline.INSTALLATION.samples().resolve(archive.getName());
            server.cli().run(WildFly.deploying(Files.exists(sample) ? sample : server.export(archive)));
            return new ProtocolMetaData();
        } catch (Exception | AssertionError e) {
            throw new DeploymentException(archive.getName() + " did not start", e);
        }
    }

    @Override
    public void undeploy(Archive<?> archive) throws DeploymentException {
        try {
            WildFly.shared().undeploy(archive.getName());
        } catch (Exception | AssertionError e) {
            throw new DeploymentException(archive.getName() + " was not undeployed", e);
        }
    }
}
