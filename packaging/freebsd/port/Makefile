# A skeleton: this port has not yet been built on FreeBSD.
# Put an archive from `git archive --prefix=turboscope-0.2.0/` in DISTDIR, and run `make makesum`.

PORTNAME=	turboscope
DISTVERSION=	0.2.0
CATEGORIES=	sysutils

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Monitor of real CPU clocks, turbo steps and C-states

LICENSE=	GPLv3+ ODC-By
LICENSE_COMB=	multi
LICENSE_NAME_ODC-By=	Open Data Commons Attribution License 1.0
LICENSE_FILE_GPLv3+ =	${WRKSRC}/LICENSE
LICENSE_FILE_ODC-By=	${WRKSRC}/resources/amd-rated-clocks.tsv
LICENSE_PERMS_ODC-By=	dist-mirror dist-sell pkg-mirror pkg-sell auto-accept

BUILD_DEPENDS=	cli11>0:devel/cli11 \
		nlohmann-json>0:devel/nlohmann-json \
		boost-libs>0:devel/boost-libs
LIB_DEPENDS=	libfmt.so:devel/libfmt \
		libpcre2-8.so:devel/pcre2 \
		libsimdjson.so:devel/simdjson \
		libutf8proc.so:textproc/utf8proc \
		libtomlplusplus.so:devel/tomlplusplus \
		libQCustomPlotQt6.so:graphics/qcustomplot@qt6
RUN_DEPENDS=	pkexec:sysutils/polkit

USES=		cmake compiler:c++20-lang desktop-file-utils iconv libarchive \
		pkgconfig qt:6 shared-mime-info ssl
USE_QT=		base svg

CMAKE_OFF=	TURBOSCOPE_TESTS

PLIST_FILES=	bin/turboscope \
		bin/turboscope-cli \
		libexec/turboscope-helper \
		libexec/turboscope-reader \
		share/applications/org.turboscope.Turboscope.desktop \
		share/bash-completion/completions/turboscope \
		share/bash-completion/completions/turboscope-cli \
		share/icons/hicolor/scalable/apps/org.turboscope.Turboscope.svg \
		share/man/man1/turboscope-cli.1.gz \
		share/man/man1/turboscope.1.gz \
		share/man/man8/turboscope-helper.8.gz \
		share/man/man8/turboscope-reader.8.gz \
		share/metainfo/org.turboscope.Turboscope.metainfo.xml \
		share/mime/packages/org.turboscope.Turboscope.xml \
		share/polkit-1/actions/org.turboscope.helper.policy \
		share/polkit-1/actions/org.turboscope.reader.policy \
		share/turboscope/alerts.yml \
		share/turboscope/grafana-dashboard.json \
		share/zsh/site-functions/_turboscope

.include <bsd.port.mk>
