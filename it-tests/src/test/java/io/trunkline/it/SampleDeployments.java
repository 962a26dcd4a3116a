package io.trunkline.it;

import io.trunkline.it.harness.Trunkline;
import org.jboss.arquillian.container.test.api.Deployment;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.importer.ZipImporter;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.junit.jupiter.api.extension.ExtendWith;

/** Has Arquillian deploy the four samples of the distribution for a test class. */
@ExtendWith(ArquillianExtension.class)
public abstract class SampleDeployments {
    /** Having no name makes it the default deployment, whose container serves the tests' resources. */
    @Deployment(testable = false)
    public static Archive<?> cache() {
        return sample("sample-cache.sar");
    }

    @Deployment(name = "chat", testable = false)
    public static Archive<?> chat() {
        return sample("sample-chat.sar");
    }

    @Deployment(name = "counter", testable = false)
    public static Archive<?> counter() {
        return sample("sample-counter.sar");
    }

    @Deployment(name = "rollcall", testable = false)
    public static Archive<?> rollCall() {
        return sample("sample-rollcall.sar");
    }

    private static Archive<?> sample(String name) {
        return ShrinkWrap.create(ZipImporter.class, name)
                .importFrom(Trunkline.INSTALLATION.samples().resolve(name).toFile())
                .as(JavaArchive.class);
    }
}
