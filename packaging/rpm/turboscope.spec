# This spec is for Fedora. So far only Debian's rpmbuild has built it, through ./build.
# Make the source with `git archive --prefix=turboscope-0.2.0/ -o ~/rpmbuild/SOURCES/turboscope-0.2.0.tar.gz HEAD`.

Name:           turboscope
Version:        0.2.0
Release:        1%{?dist}
Summary:        Monitor of real CPU clocks, turbo steps and C-states
License:        GPL-3.0-or-later AND ODC-By-1.0
Source0:        %{name}-%{version}.tar.gz

BuildRequires:  gcc-c++ cmake pkgconf systemd-rpm-macros desktop-file-utils libappstream-glib
BuildRequires:  boost-devel cli11-devel cli11-static fmt-devel json-devel json-static libarchive-devel openssl-devel
BuildRequires:  pcre2-devel simdjson-devel tomlplusplus-devel utf8proc-devel
BuildRequires:  qt6-qtbase-devel qt6-qtsvg-devel qcustomplot-qt6-devel
Requires:       %{name}-cli%{?_isa} = %{version}-%{release}
Requires:       hicolor-icon-theme
Recommends:     openssh-clients polkit

%description
Turboscope plots each core's real clock, turbo steps and C-state residency.
It runs workloads pinned to chosen cores, changes power settings and puts them
back, tests whether a difference is real, and makes reports.

%package cli
Summary:        Monitor of real CPU clocks, for the command line
Recommends:     (sudo or polkit or opendoas)

%description cli
The command line, the privileged helper, and metrics for Prometheus.
This package needs no Qt.

%prep
%autosetup
# The table of rated clocks is built into the programs, and its head has the notice that ODC-By asks for.
sed -n 's/^# \?//p' resources/amd-rated-clocks.tsv >NOTICE

%build
%cmake -DTURBOSCOPE_TESTS=OFF -DBUILD_SHARED_LIBS=OFF
%cmake_build

%install
%cmake_install

%check
desktop-file-validate %{buildroot}%{_datadir}/applications/org.turboscope.Turboscope.desktop
appstream-util validate-relax --nonet %{buildroot}%{_datadir}/metainfo/org.turboscope.Turboscope.metainfo.xml

%post cli
%systemd_post turboscope-metrics.service

%preun cli
%systemd_preun turboscope-metrics.service

%postun cli
%systemd_postun_with_restart turboscope-metrics.service

%files
%{_bindir}/turboscope
%{_datadir}/applications/org.turboscope.Turboscope.desktop
%{_datadir}/bash-completion/completions/turboscope
%{_datadir}/icons/hicolor/scalable/apps/org.turboscope.Turboscope.svg
%{_datadir}/metainfo/org.turboscope.Turboscope.metainfo.xml
%{_datadir}/mime/packages/org.turboscope.Turboscope.xml
%{_mandir}/man1/turboscope.1*

%files cli
%license LICENSE NOTICE
%doc README.md docs
%{_bindir}/turboscope-cli
%{_libexecdir}/turboscope-helper
%{_libexecdir}/turboscope-reader
%{_prefix}/lib/modules-load.d/turboscope-msr.conf
%{_unitdir}/turboscope-metrics.service
%{_datadir}/bash-completion/completions/turboscope-cli
%{_datadir}/polkit-1/actions/org.turboscope.helper.policy
%{_datadir}/polkit-1/actions/org.turboscope.reader.policy
%{_datadir}/turboscope/
%{_datadir}/zsh/site-functions/_turboscope
%{_mandir}/man1/turboscope-cli.1*
%{_mandir}/man8/turboscope-helper.8*
%{_mandir}/man8/turboscope-reader.8*

%changelog
* Sat Jan 02 2027 Turboscope maintainers <maintainers@turboscope.example> - 0.2.0-1
- New release. docs/changelog.md says what is new, and what to change when upgrading.

* Tue Dec 29 2026 Turboscope maintainers <maintainers@turboscope.example> - 0.1.0-1
- First release.
